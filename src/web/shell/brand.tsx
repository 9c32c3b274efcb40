// TEMP
export { Brand } from "../components/brand.tsx";
