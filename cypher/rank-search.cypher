// Diversify a full-text search. Runs on the films of `divgraph demo`.
// Films are alike if they share actors, so one series does not fill the list.
// For plain words from end users, {search: $words, index: 'movie_text'} replaces the first two
// lines and `candidates`, and keeps Lucene from reading the words as syntax.
CALL db.index.fulltext.queryNodes('movie_text', 'star') YIELD node, score
WITH collect({node: node, score: score}) AS hits
CALL divgraph.rank.stream({candidates: hits, through: 'ACTED_IN', k: 5})
YIELD node, rank, score
RETURN rank, node.title AS film, node.year AS year, round(score, 2) AS score;
