//! A squarified treemap: areas in proportion to sizes, and as near to square as a greedy choice of rows gets.

#[derive(Clone, Copy, Debug)]
pub(super) struct Tile {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// A tile for each size. The sizes are positive, and the largest comes first.
pub(super) fn layout(sizes: &[f64], mut free: Tile) -> Vec<Tile> {
    let mut tiles = Vec::new();
    while let rest @ [_, ..] = &sizes[tiles.len()..] {
        let is_column = free.width >= free.height;
        let (along, across) = if is_column { (free.height, free.width) } else { (free.width, free.height) };
        let whole: f64 = rest.iter().sum();
        let thickness = |row: &[f64]| across * row.iter().sum::<f64>() / whole;
        let length = |size: f64, row: &[f64]| along * size / row.iter().sum::<f64>();
        let worst_ratio =
            |row: &[f64]| (length(row[0], row) / thickness(row)).max(thickness(row) / length(row[row.len() - 1], row));
        let count = (1..rest.len()).find(|&count| worst_ratio(&rest[..=count]) > worst_ratio(&rest[..count]));
        let row = &rest[..count.unwrap_or(rest.len())];
        let (thickness, mut offset) = (thickness(row), 0.0);
        for length in row.iter().map(|&size| length(size, row)) {
            tiles.push(match is_column {
                true => Tile { x: free.x, y: free.y + offset, width: thickness, height: length },
                false => Tile { x: free.x + offset, y: free.y, width: length, height: thickness },
            });
            offset += length;
        }
        free = match is_column {
            true => Tile { x: free.x + thickness, width: free.width - thickness, ..free },
            false => Tile { y: free.y + thickness, height: free.height - thickness, ..free },
        };
    }
    tiles
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_fill_the_frame_in_proportion_and_do_not_overlap() {
        let sizes = [6.0, 6.0, 4.0, 3.0, 2.0, 2.0, 1.0];
        let tiles = layout(&sizes, Tile { x: 0.0, y: 0.0, width: 6.0, height: 4.0 });
        for (position, (tile, size)) in tiles.iter().zip(sizes).enumerate() {
            assert!((tile.width * tile.height - size).abs() < 1e-9, "{tile:?}");
            assert!(tile.x + tile.width < 6.001 && tile.y + tile.height < 4.001, "{tile:?}");
            assert!((0.33..3.0).contains(&(tile.width / tile.height)), "{tile:?}");
            let is_past =
                |other: &Tile| tile.x > other.x + other.width - 1e-9 || tile.y > other.y + other.height - 1e-9;
            assert!(tiles[..position].iter().all(is_past), "{tile:?}");
        }
    }
}
