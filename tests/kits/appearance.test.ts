import { expect } from "vitest";
import { audit, STILL } from "../support/audit.ts";
import { journey } from "../support/journey.ts";
import { installKit } from "../support/kits.ts";

journey(
  "Appearance: theme, density and text size apply at once, persist, and end when the kit is off",
  async ({ box, visit }) => {
    const tau = await visit(undefined, STILL);
    const css = (selector: string, property: string) =>
      expect.poll(() =>
        tau.page.locator(selector).evaluate((found, name) => getComputedStyle(found).getPropertyValue(name), property),
      );
    const set = async (label: string, option: string) => {
      await tau.button(new RegExp(`^${label}:`)).click();
      await tau.choose(option);
    };
    await tau.list.waitFor();
    await tau.palette("Appearance");
    await tau.says("You can install more themes");
    await set("Density", "Compact");
    await set("Text size", "Larger");
    await css("body", "font-size").toBe("15.6px");
    await audit(tau, "the page of appearance");
    await set("Light or dark", "Light");
    await css("html", "color-scheme").toBe("light");

    await installKit(box, "mint", { "styles.css": ":root { --ground: rgb(220 245 230); }" });
    await installKit(box, "sepia", { "styles.css": ":root { --ground: rgb(240 230 210); }" });
    await css("body", "background-color").toBe("rgb(240, 230, 210)");
    await set("Colour theme", "Tau's default");
    await css("body", "background-color").toBe("rgb(252, 251, 249)");
    await set("Colour theme", "mint");
    await css("body", "background-color").toBe("rgb(220, 245, 230)");

    await tau.page.reload();
    await css("body", "font-size").toBe("15.6px");
    await css(".sidebar-body", "margin-top").toBe("6px");
    await css("body", "background-color").toBe("rgb(220, 245, 230)");

    await box.tau("kit", "off", "tau.appearance");
    await css("body", "background-color").toBe("rgb(240, 230, 210)");
    await css(".sidebar-body", "margin-top").toBe("8px");
    expect(await tau.page.locator("html").getAttribute("style")).toBeNull();
  },
);
