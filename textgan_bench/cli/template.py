"""The commented suite that `new suite NAME` writes."""

from importlib.resources import files

import yaml


def suite_template(name: str) -> str:
    template = (files("textgan_bench.cli") / "templates" / "suite.yaml").read_text(encoding="utf-8")
    return template.replace("name: NAME\n", yaml.safe_dump({"name": name}, allow_unicode=True))
