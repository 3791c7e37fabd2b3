"""The transports of `/graphql`."""
