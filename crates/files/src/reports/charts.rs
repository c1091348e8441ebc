//! Bar and line charts over named categories, as inline SVG.

use maud::{Markup, PreEscaped, html};
use plotters::prelude::*;

/// Okabe and Ito's colours, which readers with colour blindness can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Bars,
    Lines,
}

pub struct Series {
    pub name: String,
    /// For each category, a value and perhaps its interval.
    pub points: Vec<Option<(f64, Option<[f64; 2]>)>>,
}

pub struct Chart<'a> {
    pub style: Style,
    pub categories: Vec<String>,
    pub axes: [&'a str; 2],
    pub series: Vec<Series>,
}

impl Chart<'_> {
    pub fn figure(&self, caption: &str) -> Markup {
        let mut svg = String::new();
        match self.draw(&mut svg) {
            Ok(()) => html! { figure role="img" aria-label=(caption) { (PreEscaped(svg)) figcaption { (caption) } } },
            Err(error) => html! { p.note { (caption) " It could not be drawn: " (error) } },
        }
    }

    fn draw(&self, svg: &mut String) -> Result<(), Box<dyn std::error::Error>> {
        let points = self.series.iter().flat_map(|series| series.points.iter().flatten());
        let ends = points
            .flat_map(|&(value, interval)| interval.unwrap_or([value; 2]))
            .chain((self.style == Style::Bars).then_some(0.0));
        let (low, high) =
            ends.map(|end| (end, end)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).ok_or("there are no figures")?;
        let room = (high - low).max(1e-3) * 0.05;
        let heights = if self.style == Style::Bars { 0.0 } else { low - room }..high + 5.0 * room;
        let root = SVGBackend::with_string(svg, (860, 380)).into_drawing_area();
        let mut builder = ChartBuilder::on(&root);
        let mut chart = builder
            .margin(12)
            .x_label_area_size(48)
            .y_label_area_size(70)
            .build_cartesian_2d(-0.5..self.categories.len() as f64 - 0.5, heights)?;
        let category = |x: &f64| {
            self.categories
                .get(x.round() as usize)
                .filter(|_| (x - x.round()).abs() < 1e-6)
                .cloned()
                .unwrap_or_default()
        };
        let mut mesh = chart.configure_mesh();
        mesh.disable_x_mesh().y_max_light_lines(0).x_labels(self.categories.len() + 1).x_label_formatter(&category);
        mesh.x_desc(self.axes[0]).y_desc(self.axes[1]).label_style(("sans-serif", 16)).draw()?;
        let width = if self.style == Style::Bars { 0.8 } else { 0.15 } / self.series.len() as f64;
        for (at, series) in self.series.iter().enumerate() {
            let colour = COLOURS[at % COLOURS.len()];
            let offset = width * (at as f64 - (self.series.len() - 1) as f64 / 2.0);
            let points = || {
                series
                    .points
                    .iter()
                    .enumerate()
                    .filter_map(|(x, point)| point.map(|(y, interval)| (x as f64 + offset, y, interval)))
            };
            let drawn = if self.style == Style::Bars {
                chart.draw_series(points().map(|(x, y, _)| {
                    Rectangle::new([(x - 0.45 * width, 0.0), (x + 0.45 * width, y)], colour.filled())
                }))?
            } else {
                chart.draw_series(
                    LineSeries::new(points().map(|(x, y, _)| (x, y)), colour.filled().stroke_width(2)).point_size(4),
                )?
            };
            drawn
                .label(&series.name)
                .legend(move |(x, y)| Rectangle::new([(x, y - 6), (x + 12, y + 6)], colour.filled()));
            let whisker = if self.style == Style::Bars { BLACK } else { colour };
            chart.draw_series(points().filter_map(|(x, y, interval)| {
                interval.map(|[low, high]| ErrorBar::new_vertical(x, low, y, high, whisker, 5))
            }))?;
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperRight)
            .label_font(("sans-serif", 16))
            .background_style(WHITE.mix(0.8))
            .draw()?;
        Ok(root.present()?)
    }
}
