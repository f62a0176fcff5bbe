// Scrolls to the top when the visitor comes from another page, and at no other time.
export default function () {
  const path = location.pathname;
  if (window.hvOpened !== path) document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0);
  window.hvOpened = path;
  return () => {
    if (location.pathname !== path && window.hvOpened === path) window.hvOpened = null;
  };
}
