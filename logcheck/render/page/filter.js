
for (const filter of document.querySelectorAll(".filter")) {
  const items = [...filter.closest("section").querySelectorAll("[data-item]")];
  filter.hidden = false;
  filter.addEventListener("input", (event) => {
    const wanted = event.target.value.trim().toLowerCase();
    const shown = items.filter(
      (item) => !item.classList.toggle("filtered", !item.textContent.toLowerCase().includes(wanted))
    );
    filter.querySelector("output").value = wanted ? `${shown.length} of ${items.length}` : "";
  });
}
