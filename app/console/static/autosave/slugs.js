// A slug that no one chose follows the title, until the entry is first published.

const lettersOf = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

const LONGEST = 79;

/** Whether the server could have made it: from the title, cut or numbered, or else from the id. */
function isMade({ slug, title }, entryId) {
  if (slug === null || slug === entryId.replace("ent_", "").toLowerCase()) return true;
  const letters = lettersOf(title);
  return [slug, slug.replace(/-\d+$/, "")].some((each) =>
    each.length >= LONGEST ? letters.startsWith(lettersOf(each)) : letters === lettersOf(each),
  );
}

/** The slug to go with a new title. Null has the server make one. */
export function slugFor(title, { id, entry, base, content }) {
  if (entry.publishedAt || !isMade(content, id)) return content.slug;
  return title === base.content.title && isMade(base.content, id) ? base.content.slug : null;
}
