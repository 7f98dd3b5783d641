"""HTML as plain text."""


def html_to_text(html: str) -> str:
    """The words of a page without its tags, scripts and styles, with a blank line between paragraphs."""
    from resiliparse.extract.html2text import extract_plain_text

    return str(extract_plain_text(html, list_bullets=False, alt_texts=False, noscript=False))
