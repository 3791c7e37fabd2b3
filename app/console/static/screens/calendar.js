// A month of what is scheduled, and of what has run.

import { useState } from "preact/hooks";
import { describeJob } from "../editor/afterwards.js";
import { ask, closeDialogs } from "../lib/dialogs.js";
import { useCurrent, usePages } from "../lib/hooks.js";
import { toLocal, ZONE } from "../lib/times.js";
import { Badge, html, Loaded, More, Problem, Screen, words } from "../lib/ui.js";
import { JobActions, JobLink, JobName, JOBS } from "./jobs.js";

const SHOWN_A_DAY = 4;

const dayOf = (instant) => toLocal(instant).slice(0, 10);
const spelled = (date, options) => new Date(date).toLocaleString(undefined, options);

/** The whole weeks that a month touches, from the day on which the browser's language starts one. */
function daysOf(month) {
  const locale = /** @type {any} */ (new Intl.Locale(navigator.language));
  const firstDay = (locale.getWeekInfo?.() ?? locale.weekInfo)?.firstDay ?? 1;
  const [year, index] = [month.getFullYear(), month.getMonth()];
  const lead = (month.getDay() - firstDay + 7) % 7;
  const length = Math.ceil((lead + new Date(year, index + 1, 0).getDate()) / 7) * 7;
  return Array.from({ length: length + 1 }, (_, day) => new Date(year, index, day + 1 - lead));
}

function showJobs(date, jobs, reload) {
  function onDone() {
    closeDialogs();
    return reload();
  }
  const item = (job) => html`<li class="stack">
    <p>
      <${JobLink} job=${job} /> <${Badge} of=${job.status} />
      <small>${describeJob(job)}, by ${job.actorName}</small>
      <small class="bad">${job.lastError}</small>
    </p>
    <div class="row"><${JobActions} job=${job} onDone=${onDone} /></div>
  </li>`;
  return ask({
    title: spelled(date, { dateStyle: "full" }),
    body: html`<ul class="list">${jobs.map(item)}</ul>`,
  });
}

export function Calendar() {
  const now = new Date();
  const [offset, setOffset] = useState(0);
  const month = new Date(now.getFullYear(), now.getMonth() + offset);
  const days = daysOf(month);
  const range = { since: days[0].toISOString(), before: days.pop().toISOString(), first: 100 };
  const useJobs = (status) => useCurrent(usePages(JOBS, { status, ...range }, { pages: 5 }));
  const queries = [useJobs("PENDING"), useJobs("FAILED"), useJobs("DONE")];
  const reload = () => Promise.all(queries.map((each) => each.reload()));
  const jobs = queries.flatMap(({ data }) => data?.page.nodes ?? []);
  const byDay = Object.groupBy(
    jobs.toSorted((a, b) => a.runAt.localeCompare(b.runAt)),
    ({ runAt }) => dayOf(runAt),
  );

  function day(date) {
    const own = byDay[dayOf(date)] ?? [];
    const chip = (job) => html`<li key=${job.id}>
      <button class=${job.status.toLowerCase()} onClick=${() => showJobs(date, [job], reload)}>
        <small>
          ${spelled(job.runAt, { timeStyle: "short" })} · ${words(job.status === "PENDING" ? job.action : job.status)}
        </small>
        <${JobName} job=${job} />
      </button>
    </li>`;
    const kinds = [date.getMonth() !== month.getMonth() && "outside", !own.length && "free"];
    return html`<li key=${dayOf(date)} class=${kinds.filter(Boolean).join(" ")}
      aria-current=${dayOf(date) === dayOf(now) ? "date" : null}
    >
      <time datetime=${dayOf(date)}>
        <span aria-hidden="true">${date.getDate()}</span>
        <span>${spelled(date, { weekday: "long", day: "numeric", month: "long" })}</span>
      </time>
      <ul>
        ${own.slice(0, SHOWN_A_DAY).map(chip)}
        ${own.length > SHOWN_A_DAY && html`<li><button onClick=${() => showJobs(date, own, reload)}>All ${own.length}</button></li>`}
      </ul>
    </li>`;
  }
  const actions = html`
    <button aria-label="Previous month" onClick=${() => setOffset(offset - 1)}>←</button>
    <button onClick=${() => setOffset(0)}>Today</button>
    <button aria-label="Next month" onClick=${() => setOffset(offset + 1)}>→</button>
    <a class="button" href="#/schedule">List</a>`;
  return html`<${Screen} title=${spelled(month, { month: "long", year: "numeric" })} actions=${actions}
    lead=${`${jobs.length || !queries[0].data ? "" : "Nothing is scheduled. "}Times are in ${ZONE}.`}
  >
    <${Problem} error=${!queries[0].error && queries.find(({ error }) => error)?.error} retry=${reload} />
    <${Loaded} query=${queries[0]}>
      ${() => html`<div class="calendar">
        <div aria-hidden="true">${days.slice(0, 7).map((date) => html`<span>${spelled(date, { weekday: "short" })}</span>`)}</div>
        <ol aria-label="Days">${days.map(day)}</ol>
      </div>`}
    <//>
    <${More} more=${queries.find(({ more }) => more)?.more} />
  <//>`;
}
