from playwright.sync_api import expect
from scripted import Thing
from several_cameras import Ship, drone


def test_each_camera_has_a_picture_and_a_health_line_and_a_mask_can_be_drawn(serve, visit):
    ship = Ship(bow=drone(), stern=drone(drone_m=(200, 0)))
    ship.fly(1)
    page = visit(serve(ship.watch).url)
    rows = page.locator("#cameras li")
    expect(rows.locator("b")).to_have_text(["bow", "stern"])
    expect(rows.locator("span")).to_have_text(["Watching", "Watching"])
    for row in rows.all():
        expect(row.locator("img")).to_have_js_property("naturalWidth", 640)

    rows.nth(1).get_by_role("button").click()
    page.locator("#mask-open").click()
    expect(page.locator("#mask-picture")).to_have_js_property("naturalWidth", 640)
    sheet = page.locator("#mask-sheet")
    size = sheet.bounding_box()
    for x, y in ((0.05, 0.05), (0.45, 0.05), (0.45, 0.95), (0.05, 0.95)):
        sheet.click(position={"x": x * size["width"], "y": y * size["height"]})
    page.locator("#mask-save").click()
    expect(page.locator("#mask")).to_be_hidden()
    ship.scenes["stern"].things = [Thing(180, 0), Thing(220, 0)]
    assert len(ship.fly(1.4)) == 1 and not ship.watch.mask_of("bow")

    del ship.scenes["bow"]
    ship.fly(3)
    expect(rows.first.locator("span")).to_contain_text("Camera: no frames for")
    expect(rows.first.locator("img")).to_be_hidden()
    expect(page.locator("#status-title")).to_have_text("FAULT")
