export const EXAMPLES = [
  `# What readers get. Press Ctrl-Enter to run it.
query Feed {
  feed(first: 5) {
    nodes { title url publishedAt terms { name } }
    pageInfo { hasNextPage endCursor }
  }
}
`,
  `# What the gate would say of each draft, and where it would go.
query Drafts {
  entries(state: DRAFT, first: 5) {
    nodes {
      head {
        title
        gate { robots reasons { code detail } }
        routes { channel }
      }
    }
  }
}
`,
  `# Makes a draft. Add publish: true to put it live at once.
mutation Write {
  createEntry(content: {title: "Hello", body: "*World*"}) {
    id slug state
  }
}
`,
  `# Run it, and then publish something in another tab.
subscription Watch {
  channelOutput(channel: "*") {
    cursor channel kind
    publication { title url }
  }
}
`,
];
