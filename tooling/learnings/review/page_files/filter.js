document.getElementById("filter").addEventListener("input", (event) => {
  const words = event.target.value.toLowerCase().split(/\s+/);
  for (const section of document.querySelectorAll("section")) {
    for (const article of section.querySelectorAll("article")) {
      const text = (section.querySelector("h2").textContent + article.textContent).toLowerCase();
      article.hidden = !words.every((word) => text.includes(word));
    }
    section.hidden = !section.querySelector("article:not([hidden])");
  }
  document.getElementById("nothing").hidden = !!document.querySelector("section:not([hidden])");
});
