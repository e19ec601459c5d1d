// The token, and every request that carries it. Local storage belongs to this port alone, which a cookie does not.

export const token = () => localStorage.getItem("token") ?? "";

export class Locked extends Error {}

export async function signIn() {
  const address = new URL(location);
  const [given, invitation] = ["token", "invitation"].map((name) => address.searchParams.get(name));
  if (!given && !invitation) return;
  address.searchParams.delete("token");
  address.searchParams.delete("invitation");
  history.replaceState(null, "", address);
  if (given) return localStorage.setItem("token", given);
  const reply = await fetch(`/session?${new URLSearchParams({ invitation })}`, { method: "POST" });
  if (reply.ok) localStorage.setItem("token", await reply.text());
}

export async function ask(path, options = {}) {
  if (!token()) throw new Locked();
  const reply = await fetch(path, { ...options, headers: { Authorization: `Bearer ${token()}` } });
  if (reply.status === 401) throw new Locked();
  return reply;
}

export async function fragment(path) {
  const holder = document.createElement("template");
  holder.innerHTML = await (await ask(path)).text();
  return holder.content;
}
