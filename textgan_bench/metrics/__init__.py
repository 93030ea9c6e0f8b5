"""The built-in metrics, a file for each family."""

NOT_PLUGINS = ("critic",)  # it imports torch, so the registry leaves it alone
