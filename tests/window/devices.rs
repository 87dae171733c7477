use super::harness::{Window, coracle, find_color};
use super::{ACCENT, RED, game};

const REPORTER: &str = r#"
local Main = {}
function Main:on_click(click) print("click", click.entity and click.entity.name) end
function Main:update()
    for _, key in { "w", "z", "space", "mouse_left" } do
        if input.pressed(key) then print("down", key) end
        if input.released(key) then print("up", key) end
    end
end
return Main"#;

#[test]
fn a_click_hits_what_is_drawn_at_any_scale_size_and_projection() {
    for (scale, camera) in [(1.0, "fov: 60"), (1.5, "fov: 60"), (2.0, "fov: 40"), (1.5, "ortho_height: 9")] {
        let game = game(camera, REPORTER);
        let mut window = Window::open(coracle(game.path(), &[]).env("WINIT_X11_SCALE_FACTOR", scale.to_string()));
        assert_eq!(window.size(), [480.0, 320.0].map(|side| (side * scale) as u32));
        window.click_on(RED);
        assert_eq!(window.game.expect("click"), "target", "at scale {scale} with {camera}");

        // Both larger ways, so that the old picture cannot be taken for the new one.
        window.xdotool("windowsize --sync WINDOW 1500 700");
        window.until_picture("the larger frame", |picture| picture.get_pixel(1499, 699).0 != [0; 3]);
        window.click_on(RED);
        assert_eq!(window.game.expect("click"), "target", "resized, at scale {scale} with {camera}");
        window.click([0.3, 0.8]);
        assert_eq!(window.game.expect("click"), "nil");
    }
}

#[test]
fn a_window_that_was_hidden_or_tiny_draws_again() {
    let game = game("", REPORTER);
    let mut window = Window::open(&mut coracle(game.path(), &[]));
    window.xdotool("windowsize --sync WINDOW 1 1 windowunmap --sync WINDOW");
    window.xdotool("windowsize WINDOW 500 300 windowmap --sync WINDOW");
    window.click_on(RED);
    assert_eq!(window.game.expect("click"), "target");
}

#[test]
fn losing_focus_releases_keys_and_buttons() {
    let game = game("", REPORTER);
    let mut window = Window::open(&mut coracle(game.path(), &[]));
    window.xdotool("keydown w mousemove 50 50 mousedown 1");
    window.game.expect("down\tmouse_left");
    let root = window.xdotool("search --maxdepth 0 --name .*");
    window.xdotool(&format!("windowfocus {root}"));
    window.game.expect("up\tw");
    window.game.expect("up\tmouse_left");
}

#[test]
fn a_key_is_known_by_its_position_on_a_french_layout() {
    let game = game("", REPORTER);
    let mut window = Window::open(&mut coracle(game.path(), &[]));
    window.xdotool("key space");
    assert_eq!(window.game.expect("down"), "space");
    window.desktop.run("setxkbmap", "fr").expect("setxkbmap failed");
    window.xdotool("key z");
    assert_eq!(window.game.expect("down"), "w");
}

#[test]
fn the_ui_takes_its_clicks_and_letters_and_leaves_the_rest() {
    let script = REPORTER.replace(
        "return Main",
        r#"function Main:ui()
            ui.panel({ anchor = "left" }, function()
                if ui.button("Go", { primary = true }) then print("pressed") end
                local name = ui.text_input("Name", self.name or "")
                if name ~= (self.name or "") then print("name", name) end
                self.name = name
            end)
        end
        return Main"#,
    );
    let game = game("", &script);
    let mut window = Window::open(&mut coracle(game.path(), &["--size", "960x540"]));
    window.click_on(ACCENT);
    window.game.expect("pressed");
    window.xdotool("key space");
    window.game.expect("up\tspace");
    window.xdotool("key --delay 0 Tab Tab w z space w BackSpace exclam Escape z");
    window.game.expect("up\tz");
    window.game.until("the whole name", |game| game.output().contains(&"name\twz !".into()).then_some(()));
    let others: Vec<_> = window.game.output().into_iter().filter(|line| !line.starts_with("name")).collect();
    assert_eq!(others, ["pressed", "down\tspace", "up\tspace", "down\tz", "up\tz"]);
}

#[test]
fn a_locked_pointer_reports_movement_and_clicks_the_middle() {
    let script = r#"
    local Main = {}
    function Main:init() input.lock_pointer(true) end
    function Main:update()
        if input.pointer_delta() > 0 then print("moved") end
        if input.pressed("space") then print("ready") end
    end
    function Main:on_click(click) print("click", math.abs(click.direction.x) + math.abs(click.direction.y)) end
    return Main"#;
    let game = game("", script);
    let mut window = Window::open(&mut coracle(game.path(), &[]));
    window.xdotool("key space");
    window.game.expect("ready");
    window.xdotool("mousemove_relative 900 0 click 1");
    assert_eq!(window.game.expect("click"), "0");
    window.game.until("movement", |game| game.output().contains(&"moved".into()).then_some(()));
    assert!(window.xdotool("getmouselocation").ends_with(&format!("window:{}", window.id)));
}

#[test]
fn a_change_with_no_movement_is_drawn() {
    let script = r#"return { update = function()
        if input.pressed("space") then task.delay(0.2, function() scene.find("target").visible = false end) end
    end }"#;
    let game = game("", script);
    let mut window = Window::open(&mut coracle(game.path(), &[]));
    window.find(RED);
    window.xdotool("key space");
    window.until_picture("the cube go", |picture| find_color(picture, RED).is_none());
}

#[test]
fn a_locked_pointer_counts_each_movement_once_and_alike_in_a_small_window() {
    let script = r#"
    local Main = { pixels = 0 }
    function Main:init() input.lock_pointer(true) end
    function Main:update()
        self.pixels += input.pointer_delta() * 1280
        if input.pressed("space") then print("ready") end
        if input.pressed("a") then print("moved", math.round(self.pixels)) end
        if input.pressed("b") then self.pixels = 0 end
    end
    return Main"#;
    let game = game("", script);
    let mut window = Window::open(&mut coracle(game.path(), &["--size", "640x360"]));
    window.xdotool("key b key space");
    window.game.expect("ready");
    window.xdotool("mousemove_relative 7 0 mousemove_relative 10 0 mousemove_relative 10 0 key a");
    assert_eq!(window.game.expect("moved"), "27");
}
