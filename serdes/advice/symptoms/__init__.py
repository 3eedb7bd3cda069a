"""What can be wrong with a table, one function for each kind, with the fixes worth trying."""

from serdes.advice.symptoms import cutting, jobs, margins, patterns, records, values

# Causes come before their effects: an earlier symptom explains the later ones in its lines.
DIAGNOSERS = (
    *(
        records.needs_a_jar,
        records.not_text,
        records.not_in_lines,
        records.json_under_another_serde,
    ),
    *(records.line_ends_in_quotes, patterns.eaten_backslashes, margins.header_as_data),
    *(margins.footer_as_data, margins.rows_skipped, margins.empty_rows, cutting.wrong_delimiter),
    *(margins.other_header, margins.header_again, records.several_objects),
    *(cutting.quotes, cutting.eaten_escapes, patterns.unmatched_lines, values.wrong_encoding),
    *(cutting.padding, cutting.inner_delimiters, records.unread_keys, cutting.odd_widths),
    *(values.null_markers, values.ignored_types, records.bad_lines, values.lost_values),
    jobs.read_otherwise_by_jobs,
)
