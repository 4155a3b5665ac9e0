//! rstar's `RTree` against a list of points. Coordinates are narrow, so that distances do not overflow.

use rstar::{AABB, RTree};

type Point = [i64; 2];

fn wide(point: [i16; 2]) -> Point {
    point.map(i64::from)
}

fn distance(from: &Point, to: Point) -> i64 {
    (from[0] - to[0]).pow(2) + (from[1] - to[1]).pow(2)
}

fn is_between(point: &Point, a: Point, b: Point) -> bool {
    (0..2).all(|axis| (a[axis].min(b[axis])..=a[axis].max(b[axis])).contains(&point[axis]))
}

fn sorted<'a>(points: impl Iterator<Item = &'a Point>) -> Vec<Point> {
    let mut points = Vec::from_iter(points.copied());
    points.sort();
    points
}

twincheck::calls! {
    suite tree { reference: Vec::<Point>::new(), candidate: RTree::<Point>::new() }

    fn bulk_load(points: Vec<[i16; 2]>) {
        reference => *it = points.into_iter().map(wide).collect(),
        candidate => *it = RTree::bulk_load(points.into_iter().map(wide).collect()),
    }
    fn insert(point: [i16; 2]) { reference => it.push(wide(point)), candidate => it.insert(wide(point)) }
    fn remove(point: [i16; 2]) {
        reference => it.iter().position(|other| *other == wide(point)).map(|at| it.swap_remove(at)),
        candidate => it.remove(&wide(point)),
    }
    fn contains(point: [i16; 2]) { it.contains(&wide(point)) }
    // Points may tie, so only the distance is compared.
    fn nearest_neighbor(to: [i16; 2]) {
        reference => it.iter().map(|point| distance(point, wide(to))).min(),
        candidate => it.nearest_neighbor(wide(to)).map(|point| distance(point, wide(to))),
    }
    fn locate_in_envelope(a: [i16; 2], b: [i16; 2]) {
        reference => sorted(it.iter().filter(|point| is_between(point, wide(a), wide(b)))),
        candidate => sorted(it.locate_in_envelope(AABB::from_corners(wide(a), wide(b)))),
    }
    fn size() { reference => it.len() }
}

#[test]
fn twin() {
    tree().check();
}
