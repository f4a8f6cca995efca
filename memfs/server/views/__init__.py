"""One vault as a caller may read it: whole, or only its shared pages."""

from memfs.server.views.shared import SharedView
from memfs.server.views.whole import WholeView

View = WholeView | SharedView

__all__ = ["SharedView", "View", "WholeView"]
