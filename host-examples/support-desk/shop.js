// Stands in for your own systems: the tenants, their customers and orders, and the payments.

export const TENANTS = {
  bikes: { name: 'Bike shop', monthlyBudget: 20 },
  books: { name: 'Book shop', monthlyBudget: 0.01 },
};

export const CUSTOMERS = [
  { id: 'C-101', tenant: 'bikes', orders: { A1: 'a city bike', A2: 'a set of wheels' } },
  { id: 'C-102', tenant: 'bikes', orders: { B1: 'a cargo bike' } },
  { id: 'C-201', tenant: 'books', orders: { K1: 'an atlas' } },
];

export function describeOrder({ order }) {
  const { orders } = CUSTOMERS.find(({ orders }) => Object.hasOwn(orders, order));
  return `Order ${order}, ${orders[order]}, has been delivered.`;
}

export function payRefund({ order, amount }) {
  console.log(`paid ${amount} on ${order}`);
  return `${amount} has been refunded on order ${order}.`;
}
