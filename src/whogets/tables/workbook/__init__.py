"""Workbooks (.xlsx, .xlsm, .xls and .ods), with each cell as the text that it stands for.

openpyxl, xlrd and odfdo read the files. calamine is faster, but gives no number formats and
blanks error cells, so percentages, padded ids and failed formulas would be misread in silence.
"""

from whogets.tables.workbook.book import Workbook, is_workbook
from whogets.tables.workbook.sharing import open_workbook, sharing_workbooks

__all__ = ["Workbook", "is_workbook", "open_workbook", "sharing_workbooks"]
