// Times are shown and entered in the browser's zone, and sent as instants.

export const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

const brief = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const full = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

export const briefTime = (instant) => brief.format(new Date(instant));

export const fullTime = (instant) => full.format(new Date(instant));

export const isPast = (instant) => Date.parse(instant) <= Date.now();

/** An instant as the value of a `datetime-local` input. */
export function toLocal(instant) {
  const date = new Date(instant);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** A dialog shows it beside its control named `at`. */
const refusal = (message) => Object.assign(new Error(message), { field: "at" });

/** A time that the clocks skip is refused. One that they repeat means its first occurrence. */
export function toInstant(local) {
  if (!local) return null;
  const date = new Date(local);
  if (toLocal(date) !== local) {
    throw refusal(`The clocks in ${ZONE} skip ${local.replace("T", " ")}. Choose another time.`);
  }
  return date.toISOString();
}

export function toFutureInstant(local) {
  const instant = toInstant(local);
  if (instant && isPast(instant)) throw refusal("That time has passed.");
  return instant;
}
