"""The built-in tasks: where a suite's data comes from."""

NOT_PLUGINS = ("oracle_models",)  # it imports torch, so the registry leaves it alone
