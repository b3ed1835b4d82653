// Recommend products to a customer from what others bought, spread over their interests.
// This makes its own :SampleCustomer and :SampleProduct nodes, and removes them.
// Browser shows rows only for a statement that runs by itself, so there run one step at a time.

// 1. A shop. Each of 48 customers has one interest, and buys three of its five products.
UNWIND [
  {interest: 'coffee', products: ['grinder', 'kettle', 'filters', 'beans', 'scales']},
  {interest: 'camping', products: ['tent', 'stove', 'lantern', 'mat', 'compass']},
  {interest: 'drawing', products: ['pencils', 'sketchbook', 'ink', 'eraser', 'easel']},
  {interest: 'cycling', products: ['helmet', 'pump', 'bell', 'lock', 'lights']}
] AS shelf
UNWIND range(0, 11) AS number
MERGE (customer:SampleCustomer {name: shelf.interest + ' customer ' + number})
FOREACH (step IN [0, 1, 2] |
  MERGE (product:SampleProduct {name: shelf.products[(number + step) % 5], shelf: shelf.interest})
  MERGE (customer)-[:BOUGHT]->(product)
);

// Customer 42 has bought and rated one thing each for coffee, camping and drawing.
MERGE (customer:SampleCustomer {name: 'customer 42'})
WITH customer
UNWIND [['grinder', 5], ['tent', 4], ['pencils', 4]] AS purchase
MATCH (product:SampleProduct {name: purchase[0]})
MERGE (customer)-[bought:BOUGHT]->(product)
SET bought.stars = purchase[1];

// 2. Walk from their purchases, weighted by their ratings, to other buyers and on to what those
// bought. Seeds are never returned. Products are alike if the same customers buy them.
MATCH (customer:SampleCustomer {name: 'customer 42'})-[bought:BOUGHT]->(product)
WITH customer, collect({node: product, weight: bought.stars}) AS purchases
CALL divgraph.rank.write('recipe: for ' + customer.name, {
  seeds: purchases, label: 'SampleProduct', through: 'BOUGHT', k: 3, owner: customer
})
YIELD picks, metrics
RETURN picks, round(metrics.score_kept, 2) AS scoreKept,
       round(metrics.density, 2) AS density, round(metrics.top_density, 2) AS topDensity;

// 3. Serve the stored list, which is one short read.
MATCH (:SampleCustomer {name: 'customer 42'})<-[:RANKED_FOR]-(:DiverseRanking)-[pick:RANKED]->(product)
RETURN pick.rank AS rank, product.name AS product, product.shelf AS shelf
ORDER BY rank;

// 4. Remove the sample.
CALL divgraph.rank.drop('recipe: for customer 42');

MATCH (node:SampleCustomer|SampleProduct) DETACH DELETE node;
