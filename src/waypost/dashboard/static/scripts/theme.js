// Not a module, so that it runs before the first paint.
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";

addEventListener("click", ({ target }) => {
  if (!target.closest("#theme")) return;
  const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const chosen = (document.documentElement.dataset.theme || usual) === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = chosen === usual ? "" : chosen;
  localStorage.setItem("theme", document.documentElement.dataset.theme);
});
