// The selections that operations share.

const FRAGMENTS = [
  `fragment Page on PageInfo { hasNextPage endCursor }`,
  `fragment Limits on Scope { types terms languages sections { id name slug vocabulary } }`,
  `fragment Message on ChannelMessage { id: cursor kind itemId createdAt item { title } }`,
  `fragment Gate on GateDecision { listable indexable reasons { code effect detail } }`,
  `fragment Routing on RoutingReport { routes { channel } misses { channel reason } }`,
  `fragment Text on Content {
    title slug summary body fields terms { vocabulary name }
    citations { url sourceItemId title retrievedAt anchor quote quoteStart quoteEnd licenseNote }
    canonicalUrl category sensitive noindex expiresAt unsupportedClaims
  }`,
  `fragment Row on Entry {
    id type slug language state visibility updatedAt takedown retraction
    drafts { owner title } live { number } submission { revision }
    head { number title terms { name } reviews { approved reviewedAt } }
  }`,
  // An outlook is what would come of publishing.
  `fragment RevisionOutlook on Revision {
    blockers { code message } gate { ...Gate } routing { ...Routing }
  }`,
  `fragment DraftOutlook on Draft {
    blockers { code message } gate { ...Gate } routing { ...Routing }
  }`,
  `fragment WholeDraft on Draft { owner version baseRevision ...Text ...DraftOutlook }`,
  `fragment Changes on Diff { added removed ops { op text } changes { name before after } }`,
  `fragment Sibling on Entry { id language state visibility takedown retraction behind }`,
  // What decides who gets an entry, and where.
  `fragment Standing on Entry {
    id visibility takedown retraction headUrl
    head { number slug title } live { number } publication { url }
    scheduled { id action revision runAt }
  }`,
  `fragment Outcome on Revision { number slug title gate { ...Gate } }`,
  // All of an entry but its text.
  `fragment Status on Entry {
    id type state visibility takedown retraction publishedAt language behind sourceRevision
    translations { ...Sibling }
    people { id name }
    live { number }
    gate { reasons { code } }
    publication { url }
    head { number author ...RevisionOutlook }
    recent: revisions(first: 10) { nodes { number author reviews { reviewer approved note } } }
    submission { revision submittedBy note }
    scheduled { id action revision runAt }
    previewLinks { id revision url expiresAt }
  }`,
];

const BY_NAME = new Map(FRAGMENTS.map((text) => [text.split(" ")[1], text]));

/** The whole document of an operation: itself, and each fragment that it comes to spread. */
export function withFragments(operation) {
  const parts = new Set([operation]);
  for (const part of parts) {
    for (const [, name] of part.matchAll(/\.\.\.([A-Z]\w*)/g)) parts.add(BY_NAME.get(name));
  }
  return [...parts].join("\n");
}
