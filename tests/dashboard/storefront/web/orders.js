export const order = (id) => fetch(`/orders/${id}`);
export const cancel = (id) => fetch(`/orders/${id}`, { method: "DELETE" });
