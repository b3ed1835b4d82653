// The labels most worth checking: those whose expected cost is highest. To find near ties
// between two topics instead, order by label.margin. As it stands, this takes the newest model.
// To correct one, give the document a HAS_TOPIC relationship and fit again.
MATCH (model:TopicModel)
WHERE model.fitId =~ '[0-9a-f]{32}' AND model.options STARTS WITH '{"label": '  // Stored by divgraph.
WITH model ORDER BY model.createdAt DESC LIMIT 1
MATCH (document)-[label:LABELED_AS {model: model.name}]->(topic)
WHERE label.fitId =~ '[0-9a-f]{32}' AND NOT EXISTS { (document)-[:HAS_TOPIC]->() }
WITH document, label, topic ORDER BY label.distance DESC LIMIT 25
RETURN document.id AS document, left(document.text, 100) AS text,
       coalesce(topic.name, topic.id) AS topic,
       round(label.distance, 3) AS distance, round(label.margin, 3) AS margin
ORDER BY label.distance DESC, document;
