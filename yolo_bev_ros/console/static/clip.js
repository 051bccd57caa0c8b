// Plays an alert's stored frames at their own pace, round and round.
const LONGEST_STEP_S = 1;

for (const section of document.querySelectorAll("section")) {
  const frames = JSON.parse(section.dataset.frames);
  const [picture, ring, button, slider, time] = section.querySelectorAll("img, i, button, input, output");
  let timer = null;

  function draw() {
    const { name, offset_s, centre } = frames[slider.valueAsNumber];
    picture.src = `frames/${name}`;
    time.value = `${Math.abs(offset_s).toFixed(1)} s ${offset_s < 0 ? "before" : "after"} the alarm`;
    ring.hidden = !centre;
    if (centre) [ring.style.left, ring.style.top] = centre.map((share) => `${100 * share}%`);
  }

  function play() {
    const at = slider.valueAsNumber;
    const step_s = Math.min((frames[at + 1]?.offset_s ?? Infinity) - frames[at].offset_s, LONGEST_STEP_S);
    button.textContent = "Pause";
    timer = setTimeout(() => {
      if (picture.complete) { // a slow link slows the video, and loses no frame
        slider.value = (at + 1) % frames.length;
        draw();
      }
      play();
    }, 1000 * step_s);
  }

  function pause() {
    clearTimeout(timer);
    timer = null;
    button.textContent = "Play";
  }

  button.onclick = () => (timer === null ? play() : pause());
  slider.oninput = () => {
    pause();
    draw();
  };
  draw();
  play();
}
