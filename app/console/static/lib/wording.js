// The API's names and errors, in a writer's words.

const NAMES = {
  canonicalUrl: "Canonical URL",
  expiresAt: "Expires",
  publishedAt: "Date",
  noindex: "Keep out of search engines",
  minQualityScore: "Least quality score",
  redisChannel: "Channel",
  email: "Email address",
  url: "URL",
  at: "When",
};

let languages;

export const languageName = (code) =>
  (languages ??= new Intl.DisplayNames("en", { type: "language" })).of(code);

/** An address in its own script. */
export function readable(address) {
  try {
    return decodeURI(address);
  } catch {
    return address; // its escapes are not UTF-8
  }
}

/** `shelf_life` and `shelfLife` are "Shelf life". */
export const nameOfField = (name) =>
  NAMES[name] ??
  name
    .replace(/_|(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase()
    .replace(/^./, (first) => first.toUpperCase());

/** Gives `advice`, to stand beside the field, and `message`, which also names the field. */
export function inPlainWords(message, field) {
  // GraphQL's own refusal of a value says where it is only in its text.
  const [, variable, within, reason] =
    message.match(/^Variable '\$(\w+)'(?:.*? at '?\.?([\w.[\]]+)'?)?.*?[;:] (.*)$/s) ?? [];
  if (variable) {
    field = within ?? variable;
    message = `${field}: ${/^Int /.test(reason) ? "Give a whole number of at most nine digits." : "This is not a valid value."}`;
  }
  if (!field || !message.startsWith(`${field}: `)) return { field, message, advice: message };
  const advice = message.slice(field.length + 2);
  const name = field
    .replace(/\[\d+\]/g, "")
    .split(".")
    .at(-1);
  return { field, advice, message: `${nameOfField(name)}: ${advice}` };
}
