"""Index a workspace as `search` does, with the same scanner and fields, but with Whoosh's analyser and storage."""

import re
import sys
import tempfile

from whoosh import analysis, fields, index

from learnings import read_logs


def paired(text):
    """Whoosh has no analyser for Chinese."""
    return re.sub("[\u4e00-\u9fff]+", lambda run: f" {' '.join(map(str.__add__, run[0], run[0][1:]))} ", text)


with tempfile.TemporaryDirectory() as folder:
    words = {name: fields.TEXT(analysis.StemmingAnalyzer()) for name in ("head", "body")}
    filters = {name: fields.ID(stored=True) for name in ("id", "kind", "status", "priority")}
    writer = index.create_in(folder, fields.Schema(text=fields.STORED, **words, **filters)).writer()
    for entry in read_logs(sys.argv[1]).entries:
        body = "\n".join(passage.text for passage in entry.passages if passage.part != "summary")
        values = {name: getattr(entry, name) for name in filters}
        writer.add_document(head=paired(f"{entry.title} {entry.summary}"), body=paired(body), text=entry.text, **values)
    writer.commit()
