// A topic's documents: those filed under it, and those that a model gave it.
// As it stands, this shows the topic with the most documents. To choose one, write
// (topic:Topic {name: 'Neoplasms'}) in the first line.
MATCH (topic:Topic)
WITH topic ORDER BY COUNT { (topic)<-[:HAS_TOPIC|LABELED_AS]-() } DESC, topic.id LIMIT 1
CALL (topic) {
    MATCH (topic)<-[link:HAS_TOPIC]-(document)
    RETURN document, link ORDER BY document.id LIMIT 15
    UNION ALL
    // The surest labels come first.
    MATCH (topic)<-[link:LABELED_AS]-(document) WHERE link.fitId =~ '[0-9a-f]{32}'
    RETURN document, link ORDER BY link.distance LIMIT 15
}
RETURN topic, link, document ORDER BY type(link), link.distance, document.id;
