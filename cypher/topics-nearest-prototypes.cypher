// The topics whose prototypes lie nearest to one topic's: the mistakes that a model minds least.
// As it stands, this takes the newest model and its topic with the most documents. To choose,
// write (model:TopicModel {name: 'mesh'}) and (topic {name: 'Neoplasms'}).
MATCH (model:TopicModel)
WHERE model.fitId =~ '[0-9a-f]{32}' AND model.options STARTS WITH '{"label": '  // Stored by divgraph.
WITH model ORDER BY model.createdAt DESC LIMIT 1
MATCH (model)-[:HAS_PROTOTYPE]->(own)-[:PROTOTYPE_OF]->(topic)
WITH model, own, topic
ORDER BY COUNT { (topic)<-[:HAS_TOPIC|LABELED_AS]-() } DESC, own.position LIMIT 1
MATCH (model)-[:HAS_PROTOTYPE]->(other)-[:PROTOTYPE_OF]->(neighbour)
WHERE other <> own
WITH topic, neighbour, reduce(
    total = 0.0, i IN range(0, size(own.vector) - 1) | total + (own.vector[i] - other.vector[i]) ^ 2
) AS squared
RETURN coalesce(topic.name, topic.id) AS topic,
       coalesce(neighbour.name, neighbour.id) AS neighbour,
       round(squared, 3) AS squaredDistance
ORDER BY squaredDistance, neighbour LIMIT 10;
