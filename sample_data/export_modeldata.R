# Writes credit.csv and ames.csv from the R package modeldata (1.5.1). Run it in this folder.
# Columns are chosen and given plainer names, and labels are respelled; no value is changed.

credit <- with(modeldata::credit_data, data.frame(
  credit_status = Status, years_in_job = Seniority, job = sub("partime", "part-time", Job), home = Home, age = Age,
  marital_status = Marital, has_records = Records, income = Income, expenses = Expenses, assets = Assets,
  debt = Debt, loan_amount = Amount, loan_months = Time, purchase_price = Price
))

spaced <- function(labels) gsub("_", " ", labels)
ames <- with(modeldata::ames, data.frame(
  sale_price = Sale_Price, living_area_sqft = Gr_Liv_Area, basement_sqft = Total_Bsmt_SF, lot_sqft = Lot_Area,
  year_built = Year_Built, year_remodelled = Year_Remod_Add, condition = spaced(Overall_Cond),
  bedrooms = Bedroom_AbvGr, full_baths = Full_Bath, fireplaces = Fireplaces, garage_cars = Garage_Cars,
  central_air = ifelse(Central_Air == "Y", "yes", "no"), heating_quality = Heating_QC,
  neighbourhood = spaced(Neighborhood), longitude = Longitude, latitude = Latitude
))

write.csv(credit, "credit.csv", row.names = FALSE, quote = FALSE, na = "")
write.csv(ames, "ames.csv", row.names = FALSE, quote = FALSE, na = "")
