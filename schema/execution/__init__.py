"""A GraphQL executor that plans each operation once and runs it level by level.

It knows nothing of publishing. graphql-core still parses, validates, coerces and introspects.
"""
