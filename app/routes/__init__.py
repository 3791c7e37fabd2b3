"""The routes that are neither GraphQL, the site nor the console."""
