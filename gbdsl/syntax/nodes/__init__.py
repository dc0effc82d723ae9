"""The nodes that stand inside a declaration. All are used by way of this package: `nodes.If`.

Saves hold a digest of the names of these classes and their fields, so neither may be renamed.
"""

from gbdsl.syntax.nodes.expressions import *  # noqa: F403
from gbdsl.syntax.nodes.statements import *  # noqa: F403
