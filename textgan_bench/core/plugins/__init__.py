"""What all kinds of plugin share: their base class, the registry, and reading their source."""
