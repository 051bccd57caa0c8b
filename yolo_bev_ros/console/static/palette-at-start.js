// Runs before the first paint: a white flash would cost the lookout's night vision.
document.documentElement.classList.toggle("night", localStorage.getItem("palette") === "night");
