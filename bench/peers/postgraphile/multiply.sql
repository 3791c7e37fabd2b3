-- Nine more copies of the 10,000 entries, as bench/copy_entries.py makes for Masthead.
insert into entries
select id + k * 10000, 'entry-' || id + k * 10000, title, summary, body,
  published_at - k * interval '5 years'
from generate_series(1, 9) k, entries;

insert into entry_terms
select entry_id + k * 10000, term_id, published_at - k * interval '5 years'
from generate_series(1, 9) k, entry_terms;

insert into citations
select entry_id + k * 10000, position, url, title from generate_series(1, 9) k, citations;
