"""Notes on how files and columns were read, on columns left out, and on scales that failed."""

from engine.text.catalogue import N_, N_plural

TEMPLATES: dict[str, str | tuple[str, str]] = {
    "empty": N_("{table} is empty."),
    "is_pdf": N_("{table} is a PDF document, not a table."),
    "is_image": N_("{table} is an image, not a table."),
    "is_markup": N_("{table} is a web page or an XML document, not a table."),
    "is_json": N_("{table} is JSON, not a table."),
    "damaged": N_("{table} is damaged or cut short."),
    "opened_as_text": N_("{table} was opened as {encoding} text, which it is not. Give its path."),
    "cannot_read": N_("Cannot read {table}: {cause}."),
    "not_a_source": N_("Cannot read a {kind}. Give a path, a DataFrame, or a dict of them by scale."),
    "too_large": N_("{table} is over the limit of 1 GB a file, counted after unpacking."),
    "too_large_on_disk": N_("{table} is over the limit of 4 GB for a file on disk, counted after unpacking."),
    "out_of_memory": N_("{table} unpacks to more than this computer's memory holds."),
    "too_wide": N_("{table} has {columns:,} columns. The limit is {limit:,} variables."),
    "too_many_tables": N_("{table} holds {tables:,} tables. The limit is {limit} scales."),
    "not_text": N_("{table} is not a table: it does not hold text."),
    "unknown_encoding": N_("Cannot read {table}: there is no encoding called {encoding}."),
    "wrong_encoding": N_("{table} is not {encoding} text. Set its encoding."),
    "long_line": N_("{table} is not a table: its first line is over {megabytes} MB long."),
    "nul_bytes": N_("{table} holds NUL bytes, so it is damaged or is not {encoding} text."),
    "open_quote": N_("{table}, line {line:,}: a quotation mark is never closed, or a cell is huge."),
    "long_row": N_(
        "{table}, row {row:,}: there are {cells} cells, but the table has {count:,}."
        " Put quotes around cells that hold the separator, or set the separator."
    ),
    "bad_workbook": N_("{table} is not a workbook that can be read. It may be damaged, or have a password."),
    "no_sheet": N_('{table} has no table on a sheet called "{sheet}". Its sheets are {sheets}.'),
    "bad_bytes": N_('{table}: the column "{column}" holds bytes that are not valid text.'),
    "all_skipped": N_("{table} ends within the rows to skip."),
    "no_rows": N_("{table} has a header but no rows, so there is nothing to learn from."),
    "one_row": N_("{table} has only one row, so there is nothing to learn from."),
    "one_column": N_("{table} has only one column, and a network needs two."),
    "one_text_column": N_("{table} has only one column, and a network needs two. If it has more, set its separator."),
    "name_taken": N_("{table} would have two columns of one name. Check the new names: {names}."),
    "other_columns": N_("{table} does not have the columns of the other scales."),
    "encoding_guessed": N_("The text was taken to be {encoding}. If letters look wrong, set the encoding."),
    "sheet_chosen": N_('Read the sheet "{sheet}", of {sheets}.'),
    "joined_header": N_("The names were put together from {rows} header rows."),
    "no_header": N_("The first row is data, so the columns were given names."),
    "shared_names": N_("Columns that share a name were told apart: {names}."),
    "short_rows": N_plural(
        "{count:,} row ended early; the cells not given are blank.",
        "{count:,} rows ended early; the cells not given are blank.",
    ),
    "skipped_titles": N_plural("Skipped {count:,} row above the table.", "Skipped {count:,} rows above the table."),
    "skipped_units": N_plural("Skipped {count} row of units or notes.", "Skipped {count} rows of units or notes."),
    "skipped_headers": N_plural("Skipped {count:,} repeated header.", "Skipped {count:,} repeated headers."),
    "skipped_footer": N_("Skipped the row {opening} below the table."),
    "skipped_footer_unquoted": N_("Skipped a row below the table."),
    "skipped_row_numbers": N_("Skipped the first column, which has no name and only numbers the rows."),
    "decimal_or_thousands": N_(
        '{table}: the column "{column}" holds {cell}, which could be a decimal or thousands.'
        " Set the decimal mark (decimal)."
    ),
    "day_or_month": N_(
        '{table}: the column "{column}" holds dates such as "{cell}", whose day could be the month. '
        "Say which comes first (day_first)."
    ),
    "no_dates": N_('{table}: the column "{column}" holds no dates, so it has no year, month or weekday.'),
    "durations": N_("durations read as seconds."),
    "infinite": N_plural("{count:,} infinite value read as blank.", "{count:,} infinite values read as blank."),
    "blank_codes": N_plural(
        "{count:,} cell holding {codes} read as blank.", "{count:,} cells holding {codes} read as blank."
    ),
    "not_numbers": N_plural(
        "{count:,} cell holding {cells} among numbers read as blank.",
        "{count:,} cells holding {cells} among numbers read as blank.",
    ),
    "not_numbers_unquoted": N_plural(
        "{count:,} cell that is not a number read as blank.", "{count:,} cells that are not numbers read as blank."
    ),
    "not_dates": N_plural("{count:,} invalid date read as blank.", "{count:,} invalid dates read as blank."),
    "open_ended": N_("cells holding {cells} read as that number, or as the next one past it."),
    "settled_by_run": N_('{column}: {cell} was read with "{mark}" as the decimal mark, which suits the network.'),
    "tick_box": N_('read as a tick box: "{mark}" is yes, and an empty cell is no.'),
    "one_answer": N_('yes where "{source}" lists "{mark}".'),
    "declared_missing": N_("the file declares some values to be missing, and they are read as blank."),
    "unused_categories": N_("no row holds {labels}, so there is no such state."),
    "respelled": N_("merged {labels} with the same in another spelling."),
    "switched_off": N_("Switched off."),
    "grid_index": N_("An index of the grid or the scale."),
    "coordinate": N_("A coordinate, not a measurement."),
    "numbers_rows": N_("An identifier: it numbers the rows."),
    "identifier": N_("An identifier: {distinct:,} different values in {rows:,} rows."),
    "free_text": N_("An identifier or free text: {distinct:,} different entries in {rows:,} rows."),
    "addresses": N_("It holds e-mail addresses."),
    "several_answers": N_("Its cells hold several answers, and each has become a yes/no variable."),
    "raw_dates": N_("Raw dates. Use their year, month or weekday."),
    "all_blank": N_("Blank in every row."),
    "mostly_blank": N_("Over half blank ({share:.0%})."),
    "constant": N_("Constant: it has only one value."),
    "copy": N_('An exact copy of "{original}".'),
    "not_at_every_scale": N_("Not at every scale: it is missing from {scales}."),
    "splits": N_("The table is split by it."),
    "makes_cells": N_("A coordinate: the cells are made from it."),
    "too_few_columns": N_plural(
        "{table} has {count} usable column, and a network needs two.",
        "{table} has {count} usable columns, and a network needs two.",
    ),
    "unknown_column": N_('There is no column called "{name}". The columns are {known}.'),
    "misspelt_column": N_('There is no column called "{name}". Did you mean {known}?'),
    "unknown_scale": N_('There is no scale called "{name}". The scales are {known}.'),
    "misspelt_scale": N_('There is no scale called "{name}". Did you mean {known}?'),
    "too_many_groups": N_('"{column}" has {values:,} different values. The limit is {limit} scales.'),
    "no_coordinates": N_("Cells need coordinates, and no columns are called lon and lat, or x and y. Set coordinates."),
    "one_place": N_("{names} do not give two different places."),
    "not_degrees": N_("{names} go beyond the range of longitude and latitude. Swap them, or set degrees to false."),
    "unplaced_rows": N_plural(
        "Dropped {count:,} row without coordinates.", "Dropped {count:,} rows without coordinates."
    ),
    "sparse_cells": N_plural(
        "Dropped {count:,} point in cells of fewer than {least}.",
        "Dropped {count:,} points in cells of fewer than {least}.",
    ),
    "few_rows": N_plural(
        "The scale {scale} has {count} row, so there is nothing to learn from.",
        "The scale {scale} has {count} rows, so there is nothing to learn from.",
    ),
    "few_cells": N_plural(
        "The scale {scale} has {count} cell with enough points, so there is nothing to learn from.",
        "The scale {scale} has {count} cells with enough points, so there is nothing to learn from.",
    ),
}
