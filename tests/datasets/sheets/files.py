"""Small files in each format, and the shortest way through the reader."""

import io
import zipfile
from dataclasses import replace

import xlsxwriter

from datasets.importing.layout import guess_layout
from datasets.importing.responses import read_responses
from datasets.sheets.table import read_table

HEADINGS = ["initial_answer", "explanation", "label"]
TOP = "initial_answer,explanation,label\n"


def table_of(data):
    return read_table(data.encode() if isinstance(data, str) else data)


def responses(data, **corrections):
    table = table_of(data)
    return read_responses(table, replace(guess_layout(table), **corrections))


def read(data, **corrections):
    return [[*response.content.parts, response.label] for response in responses(data, **corrections)]


def xlsx(**sheets):
    """A cell is a value, or a value and its number format. Text that starts with = becomes a formula."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                for position, cell in enumerate(row):
                    value, code, *result = cell if isinstance(cell, tuple) else (cell, None)
                    style = book.add_format({"num_format": code}) if code else None
                    sheet.write(number, position, value, style, *result)
    return file.getvalue()


def edited_xlsx(rows, edit, **options):
    """`edit` is given the workbook and its sheet of `rows`."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, options) as book:
        sheet = book.add_worksheet("Class")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        edit(book, sheet)
    return file.getvalue()


def with_part(workbook, name, change):
    archive = zipfile.ZipFile(io.BytesIO(workbook))
    parts = {each: archive.read(each) for each in archive.namelist()}
    return zipped(parts | {name: change(parts[name])})


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def ods(rows, row_attributes=None, styles=""):
    """A cell is text, a number, or a number's kind, value and shown text."""

    def cell(value):
        if isinstance(value, str):
            lines = "".join(f"<text:p>{line}</text:p>" for line in value.split("\n"))
            return f'<table:table-cell office:value-type="string">{lines}</table:table-cell>'
        if isinstance(value, tuple):
            kind, number, shown = value
            start = f'<table:table-cell office:value-type="{kind}" office:value="{number}">'
            return f"{start}<text:p>{shown}</text:p></table:table-cell>"
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    attributes = row_attributes or {}
    body = "".join(
        f"<table:table-row {attributes.get(number, '')}>{''.join(map(cell, row))}</table:table-row>"
        for number, row in enumerate(rows, 1)
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "style")
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}>"
            f"<office:automatic-styles>{styles}</office:automatic-styles><office:body><office:spreadsheet>"
            f'<table:table table:name="Class">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )
