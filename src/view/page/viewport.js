// Pans and zooms the scene, whether it holds a state graph or a diagram.

import { getElement } from "./dom.js";

/** @typedef {{x: number, y: number, scale: number}} Transform */

export class Viewport {
  /** @type {Transform} */ transform = { x: 0, y: 0, scale: 1 };
  /** This is true if the pointer has moved since it was pressed. Click handlers then ignore the click. */
  wasDragged = false;

  constructor() {
    const canvas = getElement("canvas");
    canvas.onpointerdown = () => (this.wasDragged = false);
    canvas.onpointermove = (event) => {
      if (event.buttons !== 1) return;
      this.wasDragged ||= Math.hypot(event.movementX, event.movementY) > 2;
      this.panBy(event.movementX, event.movementY);
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      const { left, top } = canvas.getBoundingClientRect();
      this.zoomBy(2 ** (-event.deltaY / 400), event.clientX - left, event.clientY - top);
    };
  }

  /** @param {Transform} transform */
  setTransform(transform) {
    this.transform = transform;
    const { x, y, scale } = transform;
    getElement("scene").setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
    getElement("scene").classList.toggle("zoomed-out", scale < 0.3);
  }

  /** @param {number} dx @param {number} dy */
  panBy(dx, dy) {
    const { x, y, scale } = this.transform;
    this.setTransform({ x: x + dx, y: y + dy, scale });
  }

  /**
   * Multiplies the scale by `factor`, within limits. The canvas point (`pivotX`, `pivotY`) does not move.
   * @param {number} factor
   */
  zoomBy(factor, pivotX = getElement("canvas").clientWidth / 2, pivotY = getElement("canvas").clientHeight / 2) {
    const { x, y, scale } = this.transform;
    const clampedFactor = Math.min(Math.max(scale * factor, 0.01), 3) / scale;
    this.setTransform({
      x: x + (pivotX - x) * (1 - clampedFactor),
      y: y + (pivotY - y) * (1 - clampedFactor),
      scale: scale * clampedFactor,
    });
  }

  /**
   * Moves the scene point (`x`, `y`) to the centre of the canvas.
   * @param {number} x @param {number} y @param {number} scale
   */
  centreOn(x, y, scale) {
    const { clientWidth, clientHeight } = getElement("canvas");
    this.setTransform({ x: clientWidth / 2 - x * scale, y: clientHeight / 2 - y * scale, scale });
  }
}
