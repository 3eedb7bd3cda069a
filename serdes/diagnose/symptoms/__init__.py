"""What can be wrong with a table, one function for each kind, with the fixes worth trying."""

from serdes.diagnose.symptoms import (
    binary_files,
    delimiters,
    header_footer,
    jobs,
    records,
    regex,
    values,
)

# Causes come before their effects: an earlier symptom explains the later ones in its lines.
TEXT_DIAGNOSERS = (
    records.needs_a_jar,
    binary_files.binary_file_under_a_text_table,
    records.not_text,
    records.not_in_lines,
    records.json_under_another_serde,
    records.line_ends_in_quotes,
    regex.lost_backslashes,
    header_footer.header_as_data,
    header_footer.footer_as_data,
    header_footer.rows_skipped,
    header_footer.empty_rows,
    delimiters.wrong_delimiter,
    header_footer.other_header,
    header_footer.repeated_headers,
    records.several_objects,
    delimiters.quotes,
    delimiters.removed_escapes,
    regex.unmatched_lines,
    values.wrong_encoding,
    delimiters.padding,
    delimiters.inner_delimiters,
    records.unread_keys,
    delimiters.wrong_field_counts,
    values.null_markers,
    values.ignored_types,
    records.bad_lines,
    values.lost_values,
    jobs.job_differences,
)
BINARY_DIAGNOSERS = (binary_files.refused_files, binary_files.misread_values)
