"""Workbooks (.xlsx, .xlsm, .xls and .ods), with each cell as the text that it stands for.

The two XML formats are streamed through expat rather than read with fastexcel, which gives no
number formats, blanks error cells, refuses a whole sheet for one `#SPILL!`, and in a mixed column
can't tell the number 7 from the text. To mend all that would take a pass over every cell anyway.
"""

from whogets.tables.workbook.book import Workbook, is_workbook
from whogets.tables.workbook.sharing import open_workbook, sharing_workbooks

__all__ = ["Workbook", "is_workbook", "open_workbook", "sharing_workbooks"]
