export const customer = () => fetch("/me");
export const change = (line, body) => fetch(`/cart/${line}`, { method: "PUT", body });
export const placeOrder = (body) => fetch("/orders", { method: "POST", body });
