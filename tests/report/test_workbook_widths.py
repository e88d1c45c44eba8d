import io
import re
import zipfile

import pandas as pd

from dashboard.report.sheets import Sheet
from dashboard.report.workbook import workbook_bytes


def test_a_large_number_fits_its_column_and_a_small_one_is_not_shown_as_nothing():
    table = pd.DataFrame({"score": [-12_345_678.9, 3e-7, float("inf"), None], "很长的中文列名称": 1})
    book = zipfile.ZipFile(io.BytesIO(workbook_bytes([Sheet("Scores", "", table)])))
    sheet = book.read("xl/worksheets/sheet2.xml").decode()
    score, named = map(float, re.findall(r'<col [^>]*width="([\d.]+)"', sheet))
    assert score > len("-12,345,678.900") and named > 16
    large, small = re.findall(r'<c r="A[23]" s="(\d+)"', sheet)
    assert large != small and "0.00E+00" in book.read("xl/styles.xml").decode()
