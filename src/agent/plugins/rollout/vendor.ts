// Built into a file of its own, so that index.js holds only Spanwheel's code.
export { fetch } from "undici";
