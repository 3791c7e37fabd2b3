// Modal forms. The browser's own dialog keeps the focus inside, and closes on Escape.

import { render } from "preact";
import { useState } from "preact/hooks";
import { Button, Field, html, Problem, toast } from "./ui.js";

/**
 * Show `body` as a form. On submit, `run` gets the values by name, and the FormData.
 * `action` is the button's label, or a function from the values to it.
 * If it fails, the form stays as it was filled in. Resolves when the dialog has closed.
 * @param {{ title: string, body: unknown, action?: string | ((values: any) => string),
 *   dismiss?: string, danger?: boolean, wide?: boolean,
 *   run?: (values: any, form: FormData) => unknown }} form
 * @returns {Promise<void>}
 */
export function ask({ wide, ...form }) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.classList.toggle("wide", Boolean(wide));
  dialog.setAttribute("aria-label", form.title);
  const close = () => dialog.close();
  render(html`<${Form} ...${form} close=${close} />`, dialog);
  dialog.showModal();
  addEventListener("hashchange", close);
  return new Promise((resolve) => {
    dialog.onclose = () => {
      removeEventListener("hashchange", close);
      render(null, dialog);
      dialog.remove();
      resolve();
    };
  });
}

/** An error about an argument names it by the label of its control. */
function inFormsWords({ field, message }, form) {
  const label = field && form.elements[field.split(".").at(-1)]?.labels?.[0]?.textContent;
  return { message: label ? message.replace(field, label) : message };
}

function Form({ title, body, action, dismiss = "Cancel", danger, run, close }) {
  const [{ busy, error }, setState] = useState(
    /** @type {{ busy?: boolean, error?: object }} */ ({}),
  );
  const [values, setValues] = useState({});
  const note = ({ currentTarget }) => setValues(Object.fromEntries(new FormData(currentTarget)));
  const label = typeof action === "function" ? action(values) : action;
  async function submit(event) {
    event.preventDefault();
    if (busy) return;
    const data = new FormData(event.target);
    setState({ busy: true });
    try {
      await run?.(Object.fromEntries(data), data);
      close();
    } catch (error) {
      setState({ error: inFormsWords(error, event.target) });
    }
  }
  return html`<form class="stack" onSubmit=${submit} onInput=${note}>
    <h2 dir="auto">${title}</h2>
    ${body}
    <${Problem} error=${error} />
    <footer class="row">
      <button type="button" onClick=${close}>${run ? dismiss : "Close"}</button>
      ${run && html`<button class=${danger ? "danger" : "primary"} aria-busy=${busy}>${label}</button>`}
    </footer>
  </form>`;
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

/** Ask before something that is hard to undo. */
export const confirm = (action, text, run) =>
  ask({ title: `${action}?`, body: html`<p>${text}</p>`, action, danger: true, run });

export async function copy(text) {
  if (!navigator.clipboard) throw new Error("Copying needs HTTPS. Select the text and copy it.");
  await navigator.clipboard.writeText(text);
  toast("Copied.");
}

/** Show a value to be copied, such as a secret that is given only once. */
export function reveal(label, value, help) {
  const select = ({ target }) => target.select();
  const body = html`
    <${Field} label=${label} help=${help} value=${value} readonly onFocus=${select} />
    <p><${Button} onClick=${() => copy(value)}>Copy<//></p>
  `;
  return ask({ title: `Your ${label.toLowerCase()}`, body });
}
