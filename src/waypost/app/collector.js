// Reports this page's errors to Waypost. For development only.
(() => {
  const endpoint = new URL("errors", document.currentScript.src);
  const send = window.fetch.bind(window);
  const reported = new Set();
  const short = (url) => String(url).replace(location.origin, "");

  const described = (value) => {
    try {
      return value instanceof Error || typeof value !== "object" ? String(value) : JSON.stringify(value);
    } catch {
      return Object.prototype.toString.call(value);
    }
  };

  // Only the page knows its cookies, so they are taken out here.
  const withoutCookies = (text) =>
    document.cookie
      .split("; ")
      .map((pair) => pair.slice(pair.indexOf("=") + 1))
      .filter((value) => value.length >= 6)
      .reduce((rest, value) => rest.replaceAll(value, "[redacted]"), text);

  const report = (kind, text, place = "") => {
    const fields = { kind, message: text, place, page: location.pathname };
    for (const key in fields) fields[key] = withoutCookies(fields[key]).slice(0, 1000);
    const body = JSON.stringify(fields);
    if (reported.has(body) || reported.size >= 50) return;
    reported.add(body);
    send(endpoint, { method: "POST", body, credentials: "omit", keepalive: true }).catch(() => {});
  };

  const onError = (event) => {
    if (event instanceof ErrorEvent) {
      report("exception", described(event.error ?? event.message), `${short(event.filename)}:${event.lineno}`);
    } else if (event.target.src || event.target.href) {
      report("failed request", `GET ${short(event.target.src || event.target.href)} failed`);
    }
  };
  addEventListener("error", onError, true);
  addEventListener("unhandledrejection", (event) => report("rejection", described(event.reason)));

  for (const [method, kind] of [["error", "console error"], ["warn", "console warning"]]) {
    const original = console[method];
    console[method] = (...values) => {
      original.apply(console, values);
      report(kind, values.map(described).join(" "));
    };
  }

  window.fetch = async (resource, options) => {
    const request = `${(options?.method ?? resource?.method ?? "GET").toUpperCase()} ${short(resource?.url ?? resource)}`;
    try {
      const reply = await send(resource, options);
      if (reply.status >= 400) report("failed request", `${request} answered ${reply.status}`);
      return reply;
    } catch (error) {
      if (error?.name !== "AbortError") report("failed request", `${request} failed`);
      throw error;
    }
  };

  const open = XMLHttpRequest.prototype.open;
  XMLHttpRequest.prototype.open = function (method, url) {
    const request = `${String(method).toUpperCase()} ${short(url)}`;
    this.addEventListener("error", () => report("failed request", `${request} failed`));
    this.addEventListener("load", () => this.status >= 400 && report("failed request", `${request} answered ${this.status}`));
    return open.apply(this, arguments);
  };
})();
