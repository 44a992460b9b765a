import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { useHashLocation } from "wouter/use-hash-location";
import { queries } from "./api/queries";
import { App } from "./app/App";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/cover.css";
import "./styles/frame.css";
import "./styles/library.css";
import "./styles/setup.css";
import "./styles/connect.css";
import "./styles/run.css";
import "./styles/reading.css";
import "./styles/study.css";
import "./styles/map.css";

createRoot(document.getElementById("app") as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <Router hook={useHashLocation}>
      <App />
    </Router>
  </QueryClientProvider>,
);
