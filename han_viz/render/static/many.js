// Plays a run's models over one heatmap. Every frame is in the page, so no step asks the server.
function attachPlayers(root) {
  for (const run of root.querySelectorAll("[data-frames]")) {
    const frames = JSON.parse(run.dataset.frames);
    const [button, slider, title] = run.querySelector(".hv-player").children;
    const [words, bars, columns] = [".hv-word", ".hv-bar", "[data-model]"].map((part) => run.querySelectorAll(part));
    const step = Math.max(200, Math.min(700, 8000 / frames.length));
    let timer;

    const show = (index) => {
      const frame = frames[(slider.value = index)];
      slider.setAttribute("aria-valuetext", `${frame.name}: ${frame.verdict}`);
      title.querySelector("bdi").textContent = frame.name;
      title.querySelector("span").textContent = frame.verdict;
      words.forEach((word, place) => {
        word.style.setProperty("--shade", Math.abs(frame.shades[place]));
        word.classList.toggle("hv-minus", frame.shades[place] < 0);
        for (const mark of ["unknown", "unread"]) word.classList.toggle(`hv-${mark}`, frame.marks[place] === mark);
        word.removeAttribute("title");
        word.dataset.tip = `${frame.tips[place]}\n${frame.name}`;
      });
      bars.forEach((bar, place) => {
        const [length, number] = frame.bars[place];
        bar.style.setProperty("--length", Math.abs(length));
        bar.classList.toggle("hv-against", length < 0);
        bar.firstElementChild.textContent = number;
      });
      for (const part of columns) part.classList.toggle("hv-now", +part.dataset.model === index);
    };
    const pause = () => {
      timer = clearInterval(timer);
      button.textContent = button.dataset.play;
    };
    const play = () => {
      if (+slider.value === frames.length - 1) show(0);
      button.textContent = button.dataset.pause;
      timer = setInterval(() => {
        show(+slider.value + 1);
        if (+slider.value === frames.length - 1 || !run.isConnected) pause();
      }, step);
    };

    button.addEventListener("click", () => (timer ? pause() : play()));
    slider.addEventListener("input", () => (pause(), show(+slider.value)));
    run.addEventListener("click", ({ target }) => {
      const column = target.closest("[data-model]");
      if (column) pause(), show(+column.dataset.model);
    });
    button.hidden = slider.hidden = false;
    show(frames.length - 1);
  }
}
