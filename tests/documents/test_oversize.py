from printed import pdf_pages, rules_from
from rulewright.documents import default_pdf, reference_markdown
from rulewright.documents.render import oversize


def table(name, rows):
    return f"table {name}:\n  | 1d{rows} | find |\n" + "".join(f"  | {n} | {name}{n}x |\n" for n in range(1, rows + 1))


def test_a_huge_table_is_left_out_of_the_pdf_with_a_warning(tmp_path, monkeypatch):
    monkeypatch.setattr(oversize, "MOST_PRINTED_ROWS", 4)
    rules, warnings = rules_from(tmp_path, table("gem", 4) + table("coin", 5)), []
    (page,) = pdf_pages(default_pdf(rules, warnings.append))
    assert "gem4x" in page.lower()
    assert "coin1x" not in page.lower()
    assert "reference.md" in page
    assert [(found.code, found.severity, found.line) for found in warnings] == [("sheet-overflow", "warning", 7)]
    assert "coin5x" in reference_markdown(rules).lower()
