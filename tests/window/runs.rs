use super::harness::{Desktop, Process, Window, coracle, find_color, write};
use super::{ACCENT, GREEN, RED, game};

#[test]
fn a_screenshot_after_one_tick_has_the_ui_with_or_without_a_window() {
    let script = r#"return { ui = function()
        ui.panel({ anchor = "bottom" }, function() ui.button("Go", { primary = true }) end)
        ui.world_label(vec(-3, 0, 0), "O", { color = "lime", size = 60 })
    end }"#;
    let (game, desktop) = (game("ortho_height: 9", script), Desktop::start());
    let file = game.path().join("shot.png");
    let arguments = ["--headless", "--ticks", "1", "--size", "800x600", "--screenshot", file.to_str().unwrap()];
    let pictures = [&arguments[..], &arguments[1..]].map(|arguments| {
        let mut process = desktop.launch(&mut coracle(game.path(), arguments));
        assert!(process.wait().success(), "{}", process.errors());
        let picture = image::open(&file).unwrap().into_rgb8();
        std::fs::remove_file(&file).unwrap();
        picture
    });
    assert_eq!(pictures[0].dimensions(), (800, 600));
    assert!(pictures[0] == pictures[1]);
    for (color, expected) in [(RED, [0.75, 0.278]), (GREEN, [0.25, 0.5]), (ACCENT, [0.5, 0.935])] {
        let found = find_color(&pictures[0], color).unwrap();
        assert!(glam::Vec2::from(found).abs_diff_eq(expected.into(), 0.015), "{color:?} is at {found:?}");
    }
}

#[test]
fn a_script_error_ends_a_counted_run_with_1() {
    let script = r#"return { update = function() print(time.tick()) assert(time.tick() < 3, "too late") end }"#;
    let (game, desktop) = (game("", script), Desktop::start());
    let mut process = desktop.launch(&mut coracle(game.path(), &["--ticks", "100"]));
    assert_eq!(process.wait().code(), Some(1));
    assert_eq!(process.output(), ["1", "2", "3"]);
    assert!(process.errors().contains("scripts/main.lua:1"), "{}", process.errors());
}

#[test]
fn quitting_ends_a_real_time_run_with_or_without_a_window() {
    let script = "return { update = function() print(time.tick()) if time.tick() == 5 then game.quit() end end }";
    let (game, desktop) = (game("", script), Desktop::start());
    for arguments in [&[][..], &["--headless"]] {
        let mut process = desktop.launch(&mut coracle(game.path(), arguments));
        assert!(process.wait().success(), "{}", process.errors());
        assert_eq!(process.output().len(), 5);
    }
}

#[test]
fn a_screenshot_that_cannot_be_saved_says_so() {
    let game = game("", "return {}");
    let file = game.path().join("no/such/folder.png");
    let arguments = ["--headless", "--ticks", "1", "--screenshot", file.to_str().unwrap()];
    let mut process = Process::start(&mut coracle(game.path(), &arguments));
    assert!(!process.wait().success());
    assert!(process.errors().contains("folder.png"), "{}", process.errors());
}

#[test]
fn an_image_shows_its_region_at_its_size() {
    let script = r#"return { ui = function()
        ui.panel({ anchor = "center" }, function()
            ui.image("assets/pair.png", { region = { 4, 0, 4, 2 }, width = 100, filter = "nearest" })
        end)
    end }"#;
    let game = game("", script);
    let (pair, shot) = (game.path().join("assets/pair.png"), game.path().join("shot.png"));
    write(&pair, "");
    image::RgbImage::from_fn(8, 2, |x, _| if x < 4 { ACCENT } else { GREEN }.into()).save(pair).unwrap();
    let arguments = ["--headless", "--ticks", "1", "--size", "1280x720", "--screenshot", shot.to_str().unwrap()];
    assert!(Process::start(&mut coracle(game.path(), &arguments)).wait().success());
    let picture = image::open(shot).unwrap().into_rgb8();
    assert_eq!([GREEN, ACCENT].map(|color| picture.pixels().filter(|pixel| pixel.0 == color).count()), [100 * 50, 0]);
}

#[test]
fn a_paused_game_is_not_drawn_again_until_its_shader_moves() {
    let script = r#"return {
        init = function()
            local material = { shader = "shaders/pulse.wgsl" }
            scene.spawn({ mesh = "cube", position = vec(-1.3, 0.7, 0.1), scale = 1.7, material = material })
            time.set_scale(0)
        end,
        ui = function()
            ui.panel({ anchor = "bottom" }, function() ui.label("Paused") end)
            if input.pressed("space") then time.set_scale(1) end
            print(`tick {time.tick()} `)
        end,
    }"#;
    let game = game("", script);
    let shader = "fn surface(s: Surface) -> Surface { var out = s; out.color.r = fract(scene.time); return out; }";
    write(&game.path().join("shaders/pulse.wgsl"), shader);
    let mut window = Window::open(&mut coracle(game.path(), &[]));
    let is_marked = |picture: &image::RgbImage| picture.get_pixel(0, 0).0 == [255; 3];
    let pass_ticks = |window: &mut Window| {
        let last = window.game.output().len() + 40;
        window.game.expect(&format!("tick {last} "));
    };
    pass_ticks(&mut window);
    window.desktop.mark_corner();
    pass_ticks(&mut window);
    assert!(is_marked(&window.until_picture("anything", |_| true)));
    window.xdotool("key space");
    window.until_picture("a new frame", |picture| !is_marked(picture));
}
