import { graphql } from "../generated";

export const Languages = graphql(`
  query Languages {
    languages
  }
`);

export const List = graphql(`
  query List($language: String!, $tag: String, $after: String) {
    feed(type: "post", language: $language, term: $tag, after: $after, first: 10) {
      nodes { path title summary publishedAt }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

export const Page = graphql(`
  query Page($path: String!) {
    resolvePath(path: $path) {
      status
      location
      publication { ...Article }
    }
  }
`);

export const Preview = graphql(`
  query Preview($token: String!) {
    preview(token: $token) { ...Article }
  }
`);

graphql(`
  fragment Article on Readable {
    language
    title
    summary
    html
    publishedAt
    robots
    retraction
    disclosure { long }
    authors { name }
    terms { slug name }
    translations { language path }
  }
`);
