"""Tables, plots, the HTML report and rating sheets, made from records alone."""

import sys
from types import ModuleType

from textgan_bench.report.documents import report


class _CallablePackage(ModuleType):
    """`textgan_bench.report` names both this package and the function that writes a report."""

    __call__ = staticmethod(report)


sys.modules[__name__].__class__ = _CallablePackage
